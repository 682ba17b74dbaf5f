// The models of pseudotime/model, written a second time as a check on it. Each cell's time is a parameter here.
functions {
  vector activity(vector t, int shape, real strength, real time, int published) {
    if (shape == 2) return exp(-10 * strength * square(t - time));
    vector[rows(t)] raw = inv_logit(strength * (t - time));
    if (published) return raw;
    real start = inv_logit(-strength * time);
    vector[rows(t)] rising = (raw - start) / (inv_logit(strength * (1 - time)) - start);
    return shape == 1 ? 1 - rising : rising;
  }
}
data {
  int<lower=0, upper=1> published;
  int<lower=1> N;
  int<lower=1> G;
  array[G] int<lower=0, upper=2> shape;  // rising, falling, peaking
  real trace;
  vector[G] least_variance;
  // Each gene's cells in this order: detected, undetected, not measured.
  array[G, N] int<lower=1, upper=N> cell;
  array[G] vector[N] y;
  array[G] int detected;
  array[G] int measured;
  int<lower=1> P;
  array[P] int<lower=0, upper=3> family;  // flat, normal, log-normal, gamma
  vector[P] first;
  vector[P] second;
  array[P] int<lower=0, upper=2> bounds;  // none, a lower one of 0, and an upper one of 1 too
}
transformed data {
  int width = published ? 3 : 8;
  vector[P] lowest;
  vector[P] highest;
  for (p in 1:P) {
    lowest[p] = bounds[p] > 0 ? 0 : negative_infinity();
    highest[p] = bounds[p] > 1 ? 1 : positive_infinity();
  }
}
parameters {
  vector<lower=lowest, upper=highest>[P] theta;
  vector<lower=0, upper=1>[N] t;
}
model {
  for (p in 1:P) {
    if (family[p] == 1) theta[p] ~ normal(first[p], second[p]);
    if (family[p] == 2) theta[p] ~ lognormal(first[p], second[p]);
    if (family[p] == 3) theta[p] ~ gamma(first[p], second[p]);
  }
  if (published) t ~ normal(0.5, 1);
  for (g in 1:G) {
    int D = detected[g];
    int M = measured[g];
    vector[width] own = segment(theta, (g - 1) * width + 1, width);
    vector[M] s = activity(t[cell[g, 1:M]], shape[g], own[1], own[2], published);
    vector[M] level;
    vector[M] scale;
    vector[M] odds;
    if (published) {
      own[3] ~ gamma(theta[P] / 2, 0.5);
      level = 2 * own[3] * s;
      scale = sqrt((1 + theta[P - 3]) * level + 0.01);
      odds = theta[P - 2] + theta[P - 1] * level;
    } else {
      level = own[3] * (s + (1 - s) * own[4]);
      scale = sqrt(square(own[5]) * (s + (1 - s) * square(own[6])) + least_variance[g]);
      odds = own[7] + own[8] * ([1 - own[2], own[2], 0.3][shape[g] + 1] - s);
    }
    target += bernoulli_logit_lpmf(0 | odds) + student_t_lpdf(y[g, 1:D] | 10, level[1:D], scale[1:D]);
    for (i in (D + 1):M) {
      if (published) target += log_sum_exp(odds[i], student_t_lpdf(0 | 10, level[i], scale[i]));
      else target += log_sum_exp(odds[i], student_t_lcdf(trace | 10, level[i], scale[i]));
    }
  }
}
